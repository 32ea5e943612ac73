# Enviar um ficheiro.
refusal-upload_missing = Escolha um ficheiro.
refusal-upload_incomplete = O ficheiro não chegou inteiro. Envie-o de novo.
refusal-upload_too_large = Ultrapassa o limite de 1 GB de cada vez. Comprima o ficheiro em zip, ou exporte um período mais curto.
refusal-upload_too_many = Envie no máximo { $limit } ficheiros de cada vez.
refusal-upload_busy = O servidor está a receber outros ficheiros. Envie o seu de novo daqui a um minuto.
refusal-upload_not_stored = O servidor não conseguiu guardar o ficheiro, talvez por falta de espaço em disco. Comprima-o em zip, ou avise quem trata do servidor.

# Ler um SAF-T.
refusal-saft_empty = O ficheiro está vazio. Exporte o SAF-T de novo.
refusal-saft_too_large = O SAF-T ultrapassa o limite de 1 GB, depois de descomprimido. Exporte um período mais curto.
refusal-saft_too_many_customers = O SAF-T tem mais clientes do que é possível ler de uma vez, cerca de um milhão. Exporte um período mais curto.
refusal-saft_unreadable = Não foi possível ler o ficheiro: { $cause }.
refusal-saft_not_saft = Isto não é um SAF-T (PT). Escolha o ficheiro XML ou zip que o programa de faturação exporta para a AT.
refusal-saft_not_billing = Este SAF-T só tem contabilidade, recibos ou documentos de transporte. Exporte o SAF-T de faturação no programa de faturação.
refusal-saft_not_euros = Este SAF-T não está em euros, pelo que não é português.
refusal-saft_other_company = Este SAF-T é do NIF { $theirs }, e o NIF da empresa é { $own }. Escolha o ficheiro desta empresa.
refusal-saft_doctype = O ficheiro tem um DOCTYPE, que nenhum SAF-T tem. Exporte-o de novo, e não o edite.
refusal-saft_truncated = O SAF-T está incompleto: acaba a meio. Descarregue-o ou exporte-o de novo.
refusal-saft_damaged = O SAF-T está danificado: o XML está mal formado. Exporte-o de novo, e não o edite.
refusal-saft_encoding = O SAF-T não está na codificação de caracteres que declara, como acontece quando é gravado num editor. Exporte-o de novo.
refusal-saft_value_invalid = O campo { $element } do SAF-T está em falta ou ilegível. Exporte-o de novo, e não o edite.
refusal-saft_document_invalid = No documento { $number } do SAF-T, o campo { $element } está em falta ou ilegível. Exporte o ficheiro de novo, e não o edite.
refusal-saft_zip_damaged = O zip está danificado ou incompleto. Descarregue-o de novo.
refusal-saft_zip_unsupported = O zip tem palavra-passe ou uma compressão pouco comum. Descomprima-o, e use o ficheiro XML.
refusal-saft_zip_contents =
    { $count ->
        [0] O zip não tem nenhum ficheiro XML. Escolha o ficheiro que o programa de faturação exporta para a AT.
       *[other] O zip tem { $count } ficheiros XML. Descomprima-o, e escolha o SAF-T.
    }
