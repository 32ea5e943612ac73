# Enviar um ficheiro.
refusal-upload_missing = Escolha um ficheiro.
refusal-upload_incomplete = O ficheiro não chegou inteiro. Envie-o de novo.
refusal-upload_too_large = Ultrapassa o limite de 1 GB de cada vez. Comprima o ficheiro em zip, ou exporte um período mais curto.
refusal-upload_too_many =
    { $count ->
        [one] Envie um ficheiro de cada vez.
       *[other] Envie no máximo { $count } ficheiros de cada vez.
    }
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
refusal-saft_another_clients = Este SAF-T é do NIF { $theirs }, que é de outra empresa do gabinete. Escolha o ficheiro desta empresa ou, se o NIF também for o dela, guarde-o no enquadramento de IVA.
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

# Um mês contra o seu SAF-T.
refusal-saft_other_period = Este SAF-T vai de { $from } a { $to }, pelo que não cobre todo o mês de { MONTH($month) }. Exporte esse mês inteiro.
refusal-saft_not_offered = Este programa de faturação não entrega o SAF-T ao Faturista. Exporte lá o ficheiro, e envie-o.
refusal-saft_declined = O programa de faturação não exportou o SAF-T deste mês. O mês pode não ter documentos, ou a conta pode ser experimental. Se o conseguir exportar lá, envie o ficheiro.
refusal-saft_not_ready = O programa de faturação ainda está a preparar o SAF-T. Peça-o de novo daqui a um minuto.
audit-saft_checked = Conferiu um mês com o SAF-T
done-saft_checked = O SAF-T foi lido e comparado. O ficheiro não foi guardado.
close-tab-saft = SAF-T
close-item-signed_saft = Conferido com o SAF-T
close-item-signed_saft_hash = Impressão digital desse ficheiro (SHA-256)
saft-about = O SAF-T é o ficheiro que a AT recebe. O Faturista procura nele cada documento do mês, e compara o estado, a data, os totais, o IVA por taxa e o NIF do comprador.
saft-verdict-unchecked = Por conferir com o SAF-T
saft-verdict-agrees = O SAF-T confere com os documentos do Faturista
saft-verdict-elsewhere = O SAF-T tinha diferenças, que estão justificadas, resolvidas ou já entre as do mês
saft-verdict-open =
    { $count ->
        [one] Há 1 diferença por resolver face ao SAF-T
       *[other] Há { $count } diferenças por resolver face ao SAF-T
    }
saft-found =
    { $count ->
        [0] Nenhum documento do Faturista está no ficheiro.
        [one] Está no ficheiro 1 documento do Faturista.
       *[other] Estão no ficheiro { $count } documentos do Faturista.
    }
saft-buyers-unchecked = Em { $count } deles o NIF do comprador não foi comparado: o ficheiro não traz o cliente, ou o Faturista não conhece o comprador, como num documento feito à mão.
saft-outdated = Os documentos do mês mudaram depois desta conferência. Confira um SAF-T novo.
saft-partial = Esta conferência foi feita antes de o mês terminar. Confira de novo antes de o fechar.
saft-differences = Diferenças
saft-explained-by = Justificada por { $name }
saft-rates = IVA no ficheiro
saft-rates-about = Os documentos do mês no SAF-T, deduzidas as notas de crédito e sem os anulados. A parte do Faturista deve ser o quadro de IVA do mês, salvo o arredondamento de cada taxa.
saft-net-own = Faturista: base
saft-tax-own = Faturista: IVA
saft-net-other = Outros: base
saft-tax-other = Outros: IVA
saft-net-whole = Ficheiro: base
saft-tax-whole = Ficheiro: IVA
saft-others = Outros documentos, por série
saft-others-about = Não pertencem a nenhum pagamento da Stripe que o Faturista conheça, pelo que não estão no quadro de IVA do mês.
saft-column-rate = Taxa
saft-column-series = Série
saft-column-count = Documentos
saft-column-net = Base
saft-column-tax = IVA
saft-file = O ficheiro
saft-file-sent = { $name }, do NIF { $nif }, de { $from } a { $to }.
saft-file-fetched = Exportado pelo programa de faturação, do NIF { $nif }, de { $from } a { $to }.
saft-checked = Conferido por { $name } em { $time }.
saft-check = Conferir o mês
saft-check-again = Conferir de novo
saft-fetch = Obter do programa de faturação
saft-upload = O SAF-T de faturação do mês
saft-upload-hint = XML ou zip, até 1 GB. É lido uma vez e não fica guardado.
saft-upload-submit = Enviar e conferir
saft-sign-with = O fecho regista que o mês foi conferido com este SAF-T: { $file }
saft-sign-without = O mês, tal como está, não foi conferido com um SAF-T completo, pelo que o fecho não regista nenhum.
finding-missing_from_saft-title = Documento em falta no SAF-T
finding-missing_from_saft = O documento { $document }, de { $total } €, não está no SAF-T.
finding-missing_from_saft-advice = Exporte o SAF-T de novo com todas as séries, e volte a conferir o mês. Se continuar em falta, pergunte ao apoio do programa de faturação antes de o ficheiro seguir para a AT.
finding-saft_differs-title = Documento diferente no SAF-T
finding-saft_differs =
    { $aspect ->
        [cancelled_in_file] O documento { $document } está anulado no SAF-T, e válido no Faturista.
        [not_cancelled_in_file] O documento { $document } está anulado no Faturista, e válido no SAF-T.
        [date] O documento { $document } tem a data { $theirs } no SAF-T, e { $ours } no Faturista.
        [total] O documento { $document } soma { $theirs } € no SAF-T, e { $ours } € no Faturista.
        [tax] O documento { $document } tem { $theirs } € de IVA no SAF-T, e { $ours } € no Faturista.
        [rates] O documento { $document } tem no SAF-T bases por taxa ({ $theirs }) diferentes das do Faturista ({ $ours }).
       *[buyer] O documento { $document } tem no SAF-T um NIF de comprador diferente daquele com que foi emitido.
    }
finding-saft_differs-advice = Abra o documento no programa de faturação. Leia o mês de novo, e confira um SAF-T novo; se a diferença se mantiver, justifique-a.
finding-unknown_document-title = Documento desconhecido no SAF-T
finding-unknown_document = O documento { $document }, de { $total } €, está numa série do Faturista e não pertence a nenhuma venda.
finding-unknown_document-advice = Associe-o à sua venda ou reembolso, ou justifique-o. Os documentos feitos à mão devem ir para outra série.
finding-number_gap-title = Números em falta no SAF-T
finding-number_gap = O SAF-T salta { $document }.
finding-number_gap-advice = Uma série não tem falhas, porque os documentos anulados também constam. Exporte o SAF-T de novo, ou pergunte ao apoio do programa de faturação.
finding-number_repeated-title = Número repetido no SAF-T
finding-number_repeated = O documento { $document } está mais de uma vez no SAF-T.
finding-number_repeated-advice = Exporte o SAF-T de novo. Se o número continuar repetido, pergunte ao apoio do programa de faturação antes de o ficheiro seguir para a AT.
finding-saft_control_totals-title = Os totais do SAF-T não batem certo
finding-saft_control_totals = No SAF-T conferido para { MONTH($month) }, o número de registos, os débitos ou os créditos declarados não são os dos seus documentos.
finding-saft_control_totals-advice = A AT pode recusar o ficheiro. Exporte-o de novo, e não o edite.
finding-saft_more_differences-title = Mais diferenças no SAF-T
finding-saft_more_differences = O SAF-T conferido para { MONTH($month) } tem mais diferenças do que as listadas: mais { $count }.
finding-saft_more_differences-advice = Tantas costumam indicar o ficheiro errado, ou uma exportação sem algumas séries. Exporte-o de novo, e volte a conferir o mês.
