audit-company_reset = Reiniciou uma empresa
audit-company_deleted = Eliminou uma empresa
audit-company_archived = Arquivou uma empresa
audit-company_unarchived = Retirou uma empresa do arquivo
audit-draft_rebuilt = Mandou refazer um rascunho como documento final
audit-webhook_secret_withdrawn = Removeu um segredo do webhook que nunca foi usado
refusal-product_unknown = A conta Stripe da empresa não tem o produto «{ $value }», pelo que nenhuma venda seria abrangida. Use um produto da lista da Stripe, pelo seu identificador.
refusal-product_ambiguous = Há vários produtos na Stripe com o nome «{ $value }». Indique o identificador do que pretende.
refusal-company_archived = A empresa está arquivada. Um administrador tem de a retirar primeiro do arquivo.
refusal-company_has_issued = A empresa já emitiu documentos, pelo que os seus registos têm de ficar. Em vez disso, arquive-a.
refusal-takeover_first = Estes dados vêm de outro servidor, que pode ainda estar a emitir para a empresa. Um administrador tem primeiro de confirmar que está desligado.
refusal-selftest_running = O autoteste da empresa está a decorrer. Tente de novo quando terminar.
refusal-company_busy = A empresa está em pausa, mas ainda tem trabalho por terminar. Tente de novo dentro de um minuto, com o servidor a funcionar.
refusal-sales_unissued = { $count ->
    [one] 1 venda ou reembolso ainda não tem documento. Resolva o caso, ou confirme que fica sem documento.
   *[other] { $count } vendas ou reembolsos ainda não têm documento. Resolva os casos, ou confirme que ficam sem documento.
    }
refusal-slug_not_typed = Escreva { $slug } para confirmar que é esta a empresa.
refusal-places_disagree = A Stripe cobra este IVA em { $charged }, e esse imposto é de { $mapped }. Escolha um imposto de { $charged }.
refusal-region_invalid = «{ $value }» não é uma região tal como a Stripe as tem. Escreva Madeira, Açores ou o código da região na Stripe. Para o continente, deixe em branco.
refusal-rules_absent = Não há nenhuma regra de IVA, isenção por omissão ou instrução permanente, pelo que todas as vendas ficariam à espera de uma pessoa. O ensaio indica as regras necessárias.
refusal-stripe_account_needs_reset = Esta empresa tem vendas de outra conta Stripe, ou do modo real. Como nada emitiu, um administrador pode reiniciá-la e depois ligá-la com estas credenciais.
refusal-stripe_key_rejected = A Stripe rejeitou as credenciais: a chave está mal copiada ou foi revogada, ou a conta retirou o acesso.
refusal-webhook_secret_unproven = Ainda não chegou nenhuma entrega assinada com o segredo mais recente, pelo que os antigos têm de ficar. Espere pelo próximo evento, ou reenvie um na página do webhook na Stripe.
refusal-platform_secret_missing = O webhook Connect do gabinete não tem segredo, pelo que os eventos desta empresa são recusados. Um administrador adiciona-o nas definições do Stripe Connect.
refusal-platform_loses_company = Esta chave não abre a conta de { $name }, que está ligada pela chave guardada. Use uma chave da mesma plataforma.
refusal-provider_account_unnamed = Este endereço não diz de que conta se trata. Escreva o nome da conta, tal como aparece na página API.
refusal-provider_address_wrong = { $value } responde, mas não é o endereço que o programa de faturação indica para esta conta. Copie-o de novo.
refusal-provider_address_unreachable = Não foi possível chegar a { $value }. Confira se está bem escrito. Se estiver, tente de novo dentro de alguns minutos.
refusal-provider_rejected = O programa de faturação rejeitou as credenciais. { $setting ->
    [api_key] A chave da API está errada, ou não é da conta indicada.
    [client_id] Não conhece este identificador de cliente.
    [client_secret] O segredo não é o deste identificador de cliente.
    [redirect_uri] O endereço de redirecionamento não é o que lá está.
   *[other] Confira-as e guarde-as de novo.
    }
refusal-authorisation_needed = O programa de faturação rejeita as credenciais até uma pessoa autorizar o acesso, na página do programa de faturação da empresa.
refusal-provider_callback_invalid = O URI de resposta tem de ser um endereço web completo, como https://example.com/. Copie-o tal como está guardado no programa de faturação.
refusal-authorisation_without_code = Esse endereço não traz nenhum código. Aprove o acesso na página do programa de faturação e copie o endereço em que o navegador fica depois. Contém «code=».
refusal-authorisation_rejected = O programa de faturação não o aceitou. O endereço só serve uma vez e por poucos minutos, pelo que deve aprovar de novo. Se continuar a falhar, confira o segredo.
done-endpoint_found = A Stripe já tem este webhook, pelo que nada foi criado e nenhum segredo foi guardado. Se as entregas forem recusadas, revele o segredo na Stripe e adicione-o aqui.
done-secret_withdrawn = O último segredo adicionado foi removido.
done-company_reset = A empresa foi reiniciada. Se foi criado um webhook na conta Stripe anterior, peça que o eliminem. Depois ligue a conta certa.
done-company_deleted = A empresa foi eliminada. Peça ao cliente que revogue as chaves e elimine o webhook na Stripe.
done-company_archived = A empresa está arquivada.
done-company_unarchived = A empresa saiu do arquivo e está em pausa.
task-failing = Com falha
secret-held = { $label } (deixe em branco para usar o que escreveu)
secrets-drop-newest = Remover o último segredo adicionado
permission-untried = Por testar
permissions-untried = «Por testar» quer dizer que a conta não tem nada desse tipo para ler, ou que outra permissão travou antes o pedido.
stripe-wrong-account = Não é a conta desta empresa? Reinicie a empresa
question-title = É isto que pretende?
question-unsaved = Ainda nada foi guardado.
question-yes = Sim, guardar
question-no = Não, voltar
whose-title = É esta a conta de { $name }?
whose-platform = É esta a plataforma do gabinete?
whose-yes = Sim, ligar esta conta
whose-stripe-effect = Depois de ligada, os seus pagamentos desde { $day } são lidos como vendas desta empresa.
whose-stripe-changes = A empresa tem agora outra conta ou outro modo da Stripe. O webhook terá de ser configurado de novo.
whose-provider-effect = Depois de ligada, os documentos desta empresa são feitos nesta conta, com o NIF do seu titular.
whose-provider-changes = Não é a conta que a empresa tem agora. Os rascunhos que estão nessa ficam lá, e as suas vendas vão para revisão.
whose-provider-drafts = Esta conta ainda não passou o autoteste, pelo que a empresa passa a fazer só rascunhos. Faça o autoteste e volte depois a escolher finalizar automaticamente.
whose-provider-drops = { $count ->
    [one] 1 definição de IVA usa um imposto da conta anterior, e será removida.
   *[other] { $count } definições de IVA usam impostos da conta anterior, e serão removidas.
    }
account-unknown = A chave não o pode indicar
answer-mode = Modo
answer-account = Conta
answer-products = Alguns dos seus produtos
products-any = Qualquer produto
products-unread = Não foi possível ler os produtos.
products-unconnected = A Stripe ainda não está ligada.
products-sales = { $count ->
    [0] sem vendas recentes
    [one] 1 venda recente
   *[other] { $count } vendas recentes
    }
field-other-product = Ou um produto que não esteja na lista
field-other-product-hint = A conta tem demasiados para listar. Indique o identificador, como prod_Exemplo.
matches-count = { $count ->
    [0] Não abrange nenhuma das últimas { $total } vendas
   *[other] Abrange { $count } das últimas { $total } vendas
    }
matches-only = { $count ->
    [0] Não abrange a única venda recente
   *[other] Abrange a única venda recente
    }
exclusion-by-product-about = Uma venda que tenha também outros produtos fica à espera de uma pessoa.
exclusion-by-metadata-about = A maioria dos plug-ins de loja marca os seus pagamentos com uma.
exclusion-by-application-about = Uma plataforma que cobra pela empresa e fatura ela própria.
field-exclusion-product = Produto
field-exclusion-application = Identificador da aplicação
field-exclusion-application-hint = Começa por ca_.
exclusion-seen = Nas últimas vendas: { $names }.
exclusion-unmatched = Se houver engano, as vendas que outro sistema já fatura serão faturadas duas vezes.
series-you-chose = Escolheu { $choice }.
series-named-for = O nome { $name } indica o ano de { $year }.
series-replaces = Esses documentos deixariam de ir para { $name }.
series-misnamed = Não pode ser usada: a lei não admite espaços nem barras no nome de uma série.
rule-replaces = Este caso já tem «{ $before }», que seria substituído por «{ $after }».
rule-abroad = «{ $name }» é um imposto de { $country }, e não de Portugal.
rule-unmatched = { $name } não corresponde a nenhum imposto da empresa na Stripe, que só tem esta taxa como: { $known }.
drafts-title = Emitir os rascunhos em aberto
drafts-about = Foram criados antes de ligar a finalização automática, pelo que continuam à espera de uma pessoa. Um rascunho não cumpre o prazo legal.
drafts-none = Não resta nenhum rascunho que as definições mandem finalizar.
drafts-effect = Cada rascunho é eliminado, refeito com as definições de hoje, conferido e finalizado. As alterações que lhe tenham sido feitas à mão perdem-se. Se alguém o finalizou entretanto, fica como está.
drafts-paused = A empresa está em pausa, pelo que isto acontece quando retomar.
drafts-submit = { $count ->
    [one] Refazer e emitir 1 rascunho
   *[other] Refazer e emitir { $count } rascunhos
    }
drafts-leave = Deixar para uma pessoa finalizar
drafts-waiting = { $count ->
    [one] 1 rascunho espera ser finalizado no programa de faturação.
   *[other] { $count } rascunhos esperam ser finalizados no programa de faturação.
    }
drafts-offer = A finalização automática já está ligada: mande refazer e emitir
company-only-drafts = Só os rascunhos de hoje esperam por uma pessoa.
companies-archived = Arquivadas ({ $count })
health-archived = Arquivada
health-archived-about = Os seus registos ficam guardados.
archived-items = Os pendentes não são listados enquanto a empresa estiver arquivada.
archived-notice = Esta empresa está arquivada. Nada é lido da Stripe nem emitido, e as definições não podem ser alteradas.
removal-title = Reiniciar, eliminar ou arquivar
removal-issued = A empresa já emitiu documentos, pelo que só pode ser arquivada.
removal-unissued = A empresa ainda nada emitiu, pelo que a configuração ainda pode ser desfeita.
removal-reset = Reiniciar a empresa
removal-reset-about = Para quando foi ligada a conta Stripe errada. O Faturista esquece essa ligação e tudo o que leu dela. Os dados, o programa de faturação, as séries e as regras ficam.
removal-delete = Eliminar a empresa
removal-delete-about = Tudo é apagado, menos as entradas no registo de auditoria, e o nome curto fica livre.
removal-loses = Não é possível desfazer. Vendas a esquecer: { $sales }. Rascunhos a eliminar no programa de faturação: { $drafts }.
field-removal-name = Para confirmar, escreva { $slug }
removal-archive = Arquivar a empresa
removal-archive-about = Para um cliente que saiu. Nada mais é lido nem emitido, a empresa sai dos pendentes e dos alertas, e a conta Stripe e as séries ficam livres para outra. Os registos e as credenciais ficam, e pode retirá-la do arquivo.
field-leave-unissued = { $count ->
    [one] Deixar 1 venda ou reembolso sem documento
   *[other] Deixar { $count } vendas ou reembolsos sem documento
    }
removal-unarchive = Retirar do arquivo
removal-unarchive-about = Volta em pausa, e lê os pagamentos feitos entretanto. Antes de retomar a emissão, confirme que mais ninguém os faturou.
